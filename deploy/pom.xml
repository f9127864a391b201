<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.choperator</groupId>
    <artifactId>clickhouse-operator-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>deploy</artifactId>
  <name>deploy</name>

  <dependencies>
    <dependency>
      <groupId>io.choperator</groupId>
      <artifactId>operator-chi</artifactId>
    </dependency>
    <dependency>
      <groupId>io.choperator</groupId>
      <artifactId>operator-chk</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>clickhouse-operator</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <configuration>
          <mainClass>io.choperator.core.Main</mainClass>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
