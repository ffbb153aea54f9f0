<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.quorate</groupId>
    <artifactId>quorate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>quorate-acceptance</artifactId>
  <description>Stories on real clusters.</description>

  <properties>
    <stories.left.out>tools,long</stories.left.out>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.35.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-machine</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <!-- The example is a project of its own, which finds the library in the local repository. -->
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.9.1</version>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
            </goals>
            <configuration>
              <scope>test</scope>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- The stories mostly wait for timeouts and heartbeats. -->
          <forkCount>2</forkCount>
          <excludedGroups>${stories.left.out}</excludedGroups>
          <systemPropertyVariables>
            <quorate.checkout>${project.basedir}/..</quorate.checkout>
            <quorate.fork>${surefire.forkNumber}</quorate.fork>
            <quorate.repository>${settings.localRepository}</quorate.repository>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds the stories that need other programs, which .ci/run installs. -->
    <profile>
      <id>tools</id>
      <properties>
        <stories.left.out>long</stories.left.out>
      </properties>
    </profile>
    <!-- Runs only the stories at full scale. -->
    <profile>
      <id>long</id>
      <properties>
        <stories.left.out>!long</stories.left.out>
      </properties>
    </profile>
  </profiles>
</project>
