<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.quorate</groupId>
    <artifactId>quorate</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>quorate-bench</artifactId>
  <description>Benchmarks, each beside its baseline.</description>

  <dependencies>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-machine</artifactId>
      <version>${project.version}</version>
            <type>test-jar</type>
    </dependency>
  </dependencies>
</project>
