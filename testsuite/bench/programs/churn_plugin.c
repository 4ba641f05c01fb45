/* The plugin that churn reloads. */

void plugin_entry(void)
{
}
