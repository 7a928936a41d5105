<launch>
  <!-- The tracker on a bag, or on any other recording. `config` and `rig` are as in tracker.launch.xml. -->
  <group>  <!-- keeps these arguments from the files that are included after this one -->
    <arg name="bag" description="The recording"/>
    <arg name="color" default="" description="The bag's colour topic, if it cannot be guessed"/>
    <arg name="thermal" default="" description="The bag's thermal topic, likewise"/>
    <arg name="speed" default="1" description="1 is as recorded"/>
    <arg name="namespace" default="" description="One for each rig; it goes inside any that is pushed"/>

    <!-- First, so that a missing parameter file starts nothing. This group keeps our `color` ours. -->
    <group>
      <include file="$(find-pkg-share rgbt_tracking)/launch/tracker.launch.xml">
        <arg name="color" value="color/image"/>
        <arg name="thermal" value="thermal/image"/>
      </include>
    </group>
    <node pkg="rgbt_tracking" exec="rgbt" namespace="$(var namespace)" output="screen"
          args="play $(var bag) --speed=$(var speed) --color-topic=$(var color) --thermal-topic=$(var thermal)"/>
  </group>
</launch>
