<launch>
  <!-- The tracker on simulated cameras, until it is stopped. Watch debug/image. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml">
      <arg name="base_config" value="$(find-pkg-share rgbt_tracking)/config/demo.yaml"/>
    </include>
    <node pkg="rgbt_tracking" exec="simulator_node" namespace="$(var namespace)" output="screen"/>
  </group>
</launch>
