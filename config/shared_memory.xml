<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default shared-memory segment is smaller than one image, so large frames are lost or
     resent. Point FASTRTPS_DEFAULT_PROFILES_FILE here in the camera drivers' processes; from Kilted on,
     FASTDDS_DEFAULT_PROFILES_FILE. Two drivers and the tracker fit in Docker's 64 MiB of /dev/shm.
     For raw images larger than 1080p, make the segment three images large in a copy. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor><transport_id>shm</transport_id><type>SHM</type>
      <segment_size>16777216</segment_size><port_queue_capacity>4096</port_queue_capacity></transport_descriptor>
    <transport_descriptor><transport_id>udp</transport_id><type>UDPv4</type></transport_descriptor>
  </transport_descriptors>
  <participant profile_name="big" is_default_profile="true"><rtps>
    <userTransports><transport_id>shm</transport_id><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <!-- A node that starts often misses our answer, and waits for the next announcement: 3 s by default. -->
    <builtin><discovery_config>
      <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
    </discovery_config></builtin>
  </rtps></participant>
</profiles>
