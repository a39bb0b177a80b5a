<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.oriel</groupId>
    <artifactId>oriel-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>oriel-examples</artifactId>
  <name>Oriel examples</name>
  <description>Whole programs on the public API</description>

  <properties>
    <!-- Programs have no API to document. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-shm-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-stencil</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-ipc</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-shm-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-junit</artifactId>
    </dependency>
  </dependencies>
</project>
