<Types Namespace="Game">
    <Constant Name="Seats" Type="uint8" Value="4" Description="In one car."/>
    <Constant Name="Up" Type="Vector3" Value="Vector3(0, 0, 1)"/>
    <Alias Name="Label" Type="string&lt;8&gt;"/>
    <Quantized Name="Axis" Type="float" Bytes="1" Min="-1" Max="1"/>
</Types>
