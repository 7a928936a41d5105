<launch>
  <!-- The tracker as a drone's MAVLink camera. tracker.launch.xml's arguments apply. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="url" default="udpin:127.0.0.1:14551" description="The link to the autopilot, unless drone_config names one"/>
    <arg name="drone_config" default="$(find-pkg-share rgbt_tracking)/config/drone.yaml"
         description="The drone's parameter file, for both nodes"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <!-- A missing file stops the launch here; `param from` would only warn, and use defaults. -->
    <let name="files_exist" value="$(command 'cat -- &quot;$(var drone_config)&quot;')"/>

    <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml">
      <arg name="base_config" value="$(var drone_config)"/>
    </include>
    <node pkg="rgbt_tracking" exec="mavlink_node" namespace="$(var namespace)" output="screen">
      <param name="url" value="$(var url)"/>
      <param from="$(var drone_config)"/>
    </node>
  </group>
</launch>
