<launch>
  <!-- After a call to lock_on, Nav2 drives the robot after that person. follow.launch.xml's arguments apply. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="follow_config" default="$(find-pkg-share rgbt_tracking)/config/nav2.yaml"
         description="A parameter file for the tracker, detections_node and follow_node"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <!-- A missing file stops the launch here; `param from` would only warn, and use defaults. -->
    <let name="files_exist" value="$(command 'cat -- &quot;$(var follow_config)&quot;')"/>

    <include file="$(find-pkg-share rgbt_tracking)/launch/follow.launch.xml"/>
    <node pkg="rgbt_tracking" exec="follow_node" namespace="$(var namespace)" output="screen">
      <param from="$(var follow_config)"/>
    </node>
  </group>
</launch>
