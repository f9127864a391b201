<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.choperator</groupId>
    <artifactId>clickhouse-operator-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tests-e2e</artifactId>
  <name>tests-e2e</name>

  <dependencies>
    <dependency>
      <groupId>io.choperator</groupId>
      <artifactId>operator-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-k3s</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
