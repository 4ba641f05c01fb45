/* Linked into a program, this pauses its profile before main. */

void moncontrol(int mode);

__attribute__((constructor)) static void pause_profile(void)
{
    moncontrol(0);
}
