<launch>
  <!-- The tracker on simulated cameras, until it is stopped. Watch debug/image. -->
  <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml">
    <arg name="base_config" value="$(find-pkg-share rgbt_tracking)/config/demo.yaml"/>
  </include>
  <node pkg="rgbt_tracking" exec="simulator_node" namespace="$(var namespace)" output="screen"/>
</launch>
