<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.oriel</groupId>
    <artifactId>oriel-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>oriel-stencil</artifactId>
  <name>Oriel stencils</name>
  <description>Formulas over fields, compiled to vector loops</description>

  <dependencies>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-shm-core</artifactId>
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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Tests count allocations with modules that the library does not need. -->
          <useModulePath>false</useModulePath>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
