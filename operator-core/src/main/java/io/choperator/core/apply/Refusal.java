package io.choperator.core.apply;

/** Going on would do harm or cannot work, and it takes a person to change that. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public Refusal(String reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** The condition's reason. */
    public String reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
