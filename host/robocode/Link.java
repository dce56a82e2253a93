package bnnbot.engine;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.StringJoiner;

/**
 * Lines of text to and from Python. This class lives outside the sandbox, where any robot could
 * name it, so it serves only code that was loaded from the bridge's own folder.
 */
public final class Link {
    private static final BufferedReader IN =
            new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in)));
    private static final PrintStream OUT = new PrintStream(
            new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);
    private static final StackWalker STACK =
            StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    static URL bridgeFolder;
    static volatile boolean closed;
    static volatile int skippedTurns;

    private Link() {}

    /** Sends what the robot sees, and waits for its five orders. */
    public static double[] exchange(String sight) {
        admit(STACK.getCallerClass());
        send("sight", sight);
        try {
            String orders = IN.readLine();
            if (orders != null) {
                return Arrays.stream(orders.split(" ")).mapToDouble(Double::parseDouble).toArray();
            }
        } catch (IOException pythonIsGone) {
            // The same as the end of input.
        }
        closed = true;
        return new double[5];
    }

    public static void countSkippedTurn() {
        admit(STACK.getCallerClass());
        skippedTurns++;
    }

    public static String words(Object... values) {
        StringJoiner line = new StringJoiner(" ");
        for (Object value : values) {
            line.add(value.toString());
        }
        return line.toString();
    }

    static void send(Object... values) {
        OUT.print(words(values) + "\n");
    }

    private static void admit(Class<?> caller) {
        if (!(caller.getClassLoader() instanceof URLClassLoader loader
                && loader.getURLs()[0].getPath().equals(bridgeFolder.getPath()))) {
            throw new SecurityException("Only BNNBot's own robot may use its link");
        }
    }
}
