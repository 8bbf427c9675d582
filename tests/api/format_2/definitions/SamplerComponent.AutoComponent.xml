<Component Name="SamplerComponent" Namespace="Depot" Description="One property of each type.">
    <NetworkProperty Type="bool" Name="Flag" Init="true" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int8" Name="I8" Init="-1" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int16" Name="I16" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int32" Name="I32" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int64" Name="I64" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint8" Name="U8" Init="0xff" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint16" Name="U16" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint32" Name="U32" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint64" Name="U64" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="half" Name="Half" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="float" Name="Single" Init="0.5f" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="double" Name="Double" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="NetEntityId" Name="Other" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="ConnectionId" Name="Player" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="string" Name="Text" Init="'hello'" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Label" Name="Label" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="bytes" Name="Blob" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="bytes&lt;4&gt;" Name="Tag" Init="'ab'" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Uuid" Name="Uuid" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Vector2" Name="V2" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Vector3" Name="V3" Init="Gate" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Color" Name="V4" Init="White" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Quaternion" Name="Turn" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="PackedQuaternion" Name="PackedTurn" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Transform" Name="Pose" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="bitset&lt;12&gt;" Name="Bits" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Axis" Name="Axis" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Spot" Name="Spot" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="vector&lt;int16&gt;" Name="Many" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="array&lt;bool, 2&gt;" Name="Two" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="pair&lt;uint8, string&gt;" Name="Pair" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Shift" Name="Shift" Init="Night" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Marks" Name="Marks" Init="Fragile | Heavy" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Parcel" Name="Parcel" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Mounting::Door" Name="Door" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Swimming::SwimState" Name="Wetness" Init="Dry" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
