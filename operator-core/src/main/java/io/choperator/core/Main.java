package io.choperator.core;

public final class Main {
    private Main() {}

    public static void main(String[] args) {}
}
