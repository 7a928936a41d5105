<?xml version="1.0" encoding="UTF-8"?>
<!-- For images across Wi-Fi, on Humble and Jazzy: point FASTRTPS_DEFAULT_PROFILES_FILE here on both
     machines. By default an image travels in 64 kB datagrams, and one lost packet in 45 loses all
     of one. Here each datagram is one packet, and a missing one is resent within milliseconds. -->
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
      <heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod>
      <nackResponseDelay><sec>0</sec><nanosec>1000000</nanosec></nackResponseDelay>
    </times>
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
  </publisher>
</profiles>
