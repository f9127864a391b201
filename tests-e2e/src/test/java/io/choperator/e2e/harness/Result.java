package io.choperator.e2e.harness;

/** How a command ended. */
public record Result(int exitCode, String out, String err) {
    /** The output, stripped; a failure if the command failed. */
    public String orFail() {
        if (exitCode != 0) {
            throw new IllegalStateException("exit code " + exitCode + ": " + err + out);
        }
        return out.strip();
    }
}
