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

  <properties>
    <image>clickhouse-operator:${project.version}</image>
    <image.base>eclipse-temurin:17-jre</image.base>
    <image.arch>amd64</image.arch>
    <!-- buildTar writes target/clickhouse-operator-image.tar; build pushes to the image's registry. -->
    <image.goal>buildTar</image.goal>
    <skipJarTests>false</skipJarTests>
  </properties>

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
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-loader</artifactId>
      <scope>provided</scope>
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
    <resources>
      <resource>
        <directory>${root.dir}</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
    </resources>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>com.google.cloud.tools</groupId>
          <artifactId>jib-maven-plugin</artifactId>
          <version>3.5.2</version>
          <configuration>
            <from>
              <image>${image.base}</image>
              <platforms>
                <platform>
                  <architecture>${image.arch}</architecture>
                  <os>linux</os>
                </platform>
              </platforms>
            </from>
            <to>
              <image>${image}</image>
            </to>
            <container>
              <mainClass>io.choperator.core.Main</mainClass>
              <!-- For the commands. The chart starts the operator with its own jvm values. -->
              <jvmFlags>-XX:+UseSerialGC,-XX:TieredStopAtLevel=1,-Xss512k,-Xms24m,-Xmx320m</jvmFlags>
              <args>run</args>
              <user>65532</user>
              <ports>8888,9999</ports>
            </container>
            <outputPaths>
              <tar>${project.build.directory}/clickhouse-operator-image.tar</tar>
            </outputPaths>
          </configuration>
          <executions>
            <execution>
              <phase>package</phase>
              <goals>
                <goal>${image.goal}</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <configuration>
          <mainClass>io.choperator.core.Main</mainClass>
          <includeTools>false</includeTools>
          <excludes>
            <exclude>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-loader</artifactId>
            </exclude>
          </excludes>
        </configuration>
      </plugin>
      <!-- Unpacks what render needs into the root of Spring Boot's jar. Launcher says why. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="jar" value="${project.build.directory}/${project.build.finalName}.jar"/>
                <property name="work" value="${project.build.directory}/launcher"/>
                <property name="renderers" value="META-INF/services/io.choperator.core.render.Renderer"/>
                <delete dir="${work}"/>
                <move file="${jar}" tofile="${work}/boot.jar"/>
                <unzip src="${work}/boot.jar" dest="${work}">
                  <patternset includes="META-INF/MANIFEST.MF"/>
                </unzip>
                <replace file="${work}/META-INF/MANIFEST.MF" failOnNoReplacements="true"
                         token="org.springframework.boot.loader.launch.JarLauncher" value="io.choperator.launcher.Launcher"/>
                <concat destfile="${work}/${renderers}" fixlastline="true">
                  <zipfileset src="${io.choperator:operator-chi:jar}" includes="${renderers}"/>
                  <zipfileset src="${io.choperator:operator-chk:jar}" includes="${renderers}"/>
                </concat>
                <zip destfile="${jar}" compress="false" duplicate="preserve" modificationtime="2026-01-01T00:00:00">
                  <fileset dir="${work}" includes="META-INF/**"/>
                  <fileset dir="${project.build.outputDirectory}" includes="io/**"/>
                  <zipfileset src="${work}/boot.jar"/>
                  <zipfileset src="${io.choperator:operator-core:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${io.choperator:operator-chi:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${io.choperator:operator-chk:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${info.picocli:picocli:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${com.fasterxml.jackson.core:jackson-annotations:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${tools.jackson.core:jackson-core:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${tools.jackson.core:jackson-databind:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${tools.jackson.dataformat:jackson-dataformat-yaml:jar}" excludes="META-INF/**,module-info.class"/>
                  <zipfileset src="${org.snakeyaml:snakeyaml-engine:jar}" excludes="META-INF/**,module-info.class"/>
                </zip>
                <delete dir="${work}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or the steps above would take the last build's jar for a finished one. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <skipITs>${skipJarTests}</skipITs>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>scenarios-only</id>
      <activation>
        <property>
          <name>e2e</name>
        </property>
      </activation>
      <properties>
        <skipJarTests>true</skipJarTests>
      </properties>
    </profile>
    <profile>
      <id>image</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.google.cloud.tools</groupId>
            <artifactId>jib-maven-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>image-for-k3s</id>
      <activation>
        <property>
          <name>e2e</name>
          <value>k3s</value>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.google.cloud.tools</groupId>
            <artifactId>jib-maven-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
