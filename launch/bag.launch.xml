<launch>
  <!-- The tracker on a bag, or on any other recording. tracker.launch.xml's arguments apply. -->
  <arg name="bag" description="The recording"/>
  <arg name="options" default="" description="More options for rgbt play"/>

  <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml"/>
  <node pkg="rgbt_tracking" exec="rgbt" namespace="$(var namespace)" output="screen"
        args="play &quot;$(var bag)&quot; $(var options)">
    <remap from="color/image" to="$(var color)"/>
    <remap from="thermal/image" to="$(var thermal)"/>
  </node>
</launch>
