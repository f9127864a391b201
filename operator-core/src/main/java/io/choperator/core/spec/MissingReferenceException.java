package io.choperator.core.spec;

/** The resource refers to an object that is not there yet. */
public final class MissingReferenceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    /** The reason is a condition's, such as {@code WaitingForSecret}. */
    public MissingReferenceException(String reason, Problem problem) {
        super(problem.toString());
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }
}
