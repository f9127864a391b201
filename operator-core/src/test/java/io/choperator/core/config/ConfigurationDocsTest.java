package io.choperator.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.choperator.core.manifest.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationDocsTest {
    private final String page = TextFiles.read(Path.of("../docs/configuration.md"));

    @Test
    void everyKeyIsOnThePage() {
        Stream.concat(
                        Stream.of(Key.values()).flatMap(key -> Stream.of(key.path, key.legacy)),
                        IgnoredKeys.REASONS.keySet().stream())
                .filter(name -> !name.isEmpty())
                .forEach(name -> assertThat(page).contains("`" + name + "`"));
    }

    @Test
    void theExampleLoadsWithoutAWarning(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("config.yaml"), page.split("```(yaml)?")[1]);
        ConfigResult result = OperatorConfigs.load(Optional.of(file), Map.of(), List.of());
        assertThat(result.warnings()).isEmpty();
        assertThat(result.config().watch().namespaces()).containsExactly("analytics", "billing");
    }
}
