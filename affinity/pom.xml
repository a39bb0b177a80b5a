<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.oriel</groupId>
    <artifactId>oriel-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>oriel-affinity</artifactId>
  <name>Oriel affinity</name>
  <description>CPU and NUMA topology, pinning and page placement</description>

  <dependencies>
    <dependency>
      <groupId>dev.oriel</groupId>
      <artifactId>oriel-shm-core</artifactId>
    </dependency>
    <dependency>
      <groupId>net.openhft</groupId>
      <artifactId>affinity</artifactId>
      <version>2026.2</version>
      <exclusions>
        <!-- Its Linux system calls and its locks, which are all that is used, need only JNA and SLF4J. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.17</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.17.0</version>
      <scope>runtime</scope>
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
