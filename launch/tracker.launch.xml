<launch>
  <!-- The tracker on live cameras. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="color" default="color/image" description="The colour image topic"/>
    <arg name="thermal" default="thermal/image" description="The thermal image topic"/>
    <arg name="color_info" default="color/camera_info" description="The colour CameraInfo topic, if it is not beside the images"/>
    <arg name="thermal_info" default="thermal/camera_info" description="The thermal CameraInfo topic, likewise"/>
    <arg name="depth" default="depth/image" description="A depth topic, aligned to colour"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>
    <arg name="config" default="$(find-pkg-share rgbt_tracking)/config/tracker.yaml"
         description="A parameter file, such as a camera preset"/>
    <arg name="rig" default="$(var config)"
         description="A second parameter file, such as the output of rgbt calibrate"/>
    <arg name="base_config" default="$(var config)"
         description="A parameter file that those two add to, for launch files that include this one"/>
    <arg name="record" default="false" description="Whether to record what rgbt review needs"/>
    <arg name="record_to" default="." description="The folder that the recording goes into"/>

    <!-- A missing file stops the launch here; `param from` would only warn, and use defaults. -->
    <let name="files_exist" value="$(command 'cat -- &quot;$(var base_config)&quot; &quot;$(var config)&quot; &quot;$(var rig)&quot;')"/>

    <node pkg="rgbt_tracking" exec="tracker_node" namespace="$(var namespace)" output="screen">
      <param from="$(var base_config)"/>
      <param from="$(var config)"/>
      <param from="$(var rig)"/>
      <remap from="color/image" to="$(var color)"/>
      <remap from="thermal/image" to="$(var thermal)"/>
      <remap from="color/camera_info" to="$(var color_info)"/>
      <remap from="thermal/camera_info" to="$(var thermal_info)"/>
      <remap from="depth/image" to="$(var depth)"/>
    </node>
    <node if="$(var record)" pkg="rgbt_tracking" exec="rgbt" args="record $(var record_to)"
          namespace="$(var namespace)" output="screen">
      <remap from="color/image" to="$(var color)"/>
      <remap from="thermal/image" to="$(var thermal)"/>
      <remap from="color/camera_info" to="$(var color_info)"/>
      <remap from="thermal/camera_info" to="$(var thermal_info)"/>
    </node>
  </group>
</launch>
