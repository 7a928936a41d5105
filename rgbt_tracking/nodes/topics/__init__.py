"""Publishers, subscribers, QoS profiles and message conversions that the nodes share."""
