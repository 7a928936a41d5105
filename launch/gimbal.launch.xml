<launch>
  <!-- The tracker, and a gimbal that follows its primary target. tracker.launch.xml's arguments apply. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="joint_states" default="joint_states" description="The topic with the gimbal's angles"/>
    <arg name="commands" default="gimbal_controller/commands"
         description="The forward velocity controller's topic"/>
    <arg name="gimbal_config" default="$(find-pkg-share rgbt_tracking)/config/gimbal.yaml"
         description="The gimbal's parameter file"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <!-- A missing file stops the launch here; `param from` would only warn, and use defaults. -->
    <let name="files_exist" value="$(command 'cat -- &quot;$(var gimbal_config)&quot;')"/>

    <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml"/>
    <node pkg="rgbt_tracking" exec="gimbal_node" namespace="$(var namespace)" output="screen">
      <param from="$(var gimbal_config)"/>
      <remap from="joint_states" to="$(var joint_states)"/>
      <remap from="gimbal_controller/commands" to="$(var commands)"/>
    </node>
    <node pkg="rgbt_tracking" exec="gimbal_watchdog_node" namespace="$(var namespace)" output="screen">
      <param from="$(var gimbal_config)"/>
      <remap from="gimbal_controller/commands" to="$(var commands)"/>
    </node>
  </group>
</launch>
