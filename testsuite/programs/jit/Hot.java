// Spends its time in one method, which the JVM compiles.
public class Hot {
    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30; i++)
            fib(32);
    }
}
