package io.choperator.core.render;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageVersionTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            server:23.3.1.5-alpine;      >= 23.3;             true
            server:23.2;                 >= 23.3;             false
            server:23.10;                >= 23.3;             true
            host:5000/server;            >= 23.3;             true
            host:5000/server:21.8;       21.*;                true
            server:22.8@sha256:21.1;     21.*;                false
            server:24.8;                 >= 23, < 24 || 24.8; true
            server:24.3;                 >= 23, < 24 || 24.8; false
            server:prod;                 *;                   true
            """)
    void comparesTheTagWithAConstraint(String image, String constraint, boolean met) {
        assertThat(ImageVersion.of(image).meets(constraint)).isEqualTo(met);
    }
}
