package io.choperator.core.manifest;

import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Adds the likely fix to the parser's complaint. The line itself is never quoted: it may hold a password. */
final class SyntaxErrors {
    private SyntaxErrors() {}

    static InputException explain(String file, String text, MarkedYamlEngineException error) {
        int index = error.getProblemMark().map(Mark::getLine).orElse(0);
        int began = error.getContextMark().map(Mark::getLine).orElse(index) + 1;
        String line = text.lines().skip(index).findFirst().orElse("");
        String problem = String.valueOf(error.getProblem());
        return new InputException(
                file,
                index + 1,
                "is not valid YAML: " + problem + "; " + fix(line, problem, began) + noBreakSpace(text, index));
    }

    /** The parser takes one for text, and so stumbles only on a later line. */
    private static String noBreakSpace(String text, int problemIndex) {
        int offset = text.indexOf('\u00A0');
        int line = offset < 0 ? Integer.MAX_VALUE : TextFiles.lineAt(text, offset);
        return line > problemIndex + 1
                ? ""
                : "; line " + line + " has a no-break space (U+00A0), which is no space to YAML";
    }

    private static String fix(String line, String problem, int began) {
        if (line.matches(" *\t.*") || problem.contains("TAB")) {
            return "use spaces, not tabs";
        }
        if (line.startsWith("```")) {
            return "remove the Markdown fence";
        }
        if (problem.contains("mapping values are not allowed")) {
            return "check the indentation, and quote a value that holds \": \"";
        }
        if (problem.contains("cannot start any token")) {
            return "quote the value";
        }
        if (problem.contains("escape")) {
            return "write a backslash as \\\\ between double quotes, or use single quotes";
        }
        return "check the indentation, colons, quotes and brackets from line " + began + " on";
    }
}
