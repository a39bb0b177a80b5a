<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's business. These rules cover what it cannot fix. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="module-info\.java$"/>
  </module>
  <module name="SuppressionSingleFilter">
    <!-- Javadoc is demanded of the exported API only. -->
    <property name="checks" value="MissingJavadoc"/>
    <property name="files" value="/(internal|src/test|cli/src|examples/src|stress/src|bench)/"/>
  </module>
  <module name="LineLength">
    <property name="max" value="120"/>
    <property name="ignorePattern" value="^import "/>
  </module>
  <!-- Window is one method for each call of MPI's chapter, with its Javadoc; each only checks and delegates. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="FileLength"/>
    <property name="files" value="dev/oriel/Window\.java"/>
  </module>
  <module name="FileLength">
    <property name="max" value="1200"/>
  </module>
  <module name="TreeWalker">
    <module name="MissingJavadocType"/>
    <module name="MissingJavadocMethod">
      <property name="allowedAnnotations" value="Override,Benchmark,Setup,TearDown"/>
    </module>
    <module name="InvalidJavadocPosition"/>

    <module name="AvoidStarImport"/>
    <module name="IllegalImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <module name="ConstantName"/>
    <module name="LocalVariableName">
      <property name="format" value="^([a-z][a-zA-Z0-9]*|_)$"/>
    </module>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="RecordComponentName"/>
    <module name="TypeName"/>

    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="ArrayTypeStyle"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME|XXX)\b"/>
    </module>
    <module name="UpperEll"/>
  </module>
</module>
