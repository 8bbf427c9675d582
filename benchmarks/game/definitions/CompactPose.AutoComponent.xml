<Component Name="CompactPose" Namespace="Bench">
    <NetworkProperty Type="Place" Name="Translation" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="PackedQuaternion" Name="Rotation" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
