<?xml version="1.0" encoding="UTF-8"?>
<!-- lossy_network.xml for Fast DDS 3 (Kilted and later), which has other names for the two times.
     Point FASTDDS_DEFAULT_PROFILES_FILE here on both machines. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor><transport_id>udp</transport_id><type>UDPv4</type>
      <maxMessageSize>1400</maxMessageSize></transport_descriptor>
  </transport_descriptors>
  <participant profile_name="small_datagrams" is_default_profile="true"><rtps>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
  </rtps></participant>
  <publisher profile_name="quick_writer" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>20000000</nanosec></heartbeat_period>
      <nack_response_delay><sec>0</sec><nanosec>1000000</nanosec></nack_response_delay>
    </times>
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
  </publisher>
</profiles>
