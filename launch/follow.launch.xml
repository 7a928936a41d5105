<launch>
  <!-- A detector picks one person, and target/pose leads Nav2 to them. tracker.launch.xml's arguments apply. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="detections" default="detections" description="The detector's topic, as vision_msgs or yolo_msgs"/>
    <arg name="thermal_detections" default="thermal/detections" description="That of a detector on the thermal images"/>
    <arg name="follow_config" default="$(find-pkg-share rgbt_tracking)/config/follow.yaml"
         description="A parameter file that says whom to follow, and how tall they are"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <!-- A missing file stops the launch here; `param from` would only warn, and use defaults. -->
    <let name="files_exist" value="$(command 'cat -- &quot;$(var follow_config)&quot;')"/>

    <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml">
      <arg name="base_config" value="$(var follow_config)"/>
    </include>
    <node pkg="rgbt_tracking" exec="detections_node" namespace="$(var namespace)" output="screen">
      <param from="$(var follow_config)"/>
      <remap from="detections" to="$(var detections)"/>
      <remap from="thermal/detections" to="$(var thermal_detections)"/>
    </node>
  </group>
</launch>
