<Types Namespace="Depot" Description="One of each kind of declaration.">
    <Constant Name="Bays" Type="uint8" Value="3" Description="How many a rack has."/>
    <Constant Name="Gate" Type="Vector3" Value="Vector3(1, 2, 3)"/>
    <Alias Name="Label" Type="string&lt;8&gt;"/>
    <Quantized Name="Axis" Type="float" Bytes="1" Min="-1" Max="1"/>
    <Quantized Name="Spot" Type="Vector2" Bytes="2" Min="-8" Max="8"/>
    <Enum Name="Shift"><Value Name="Day"/><Value Name="Night" Value="5"/></Enum>
    <Flags Name="Marks"><Value Name="Fragile"/><Value Name="Heavy"/></Flags>
    <Struct Name="Parcel" Description="Something to carry.">
        <Field Type="Label" Name="Label" Init="'none'" Description="What it says."/>
        <Field Type="Marks" Name="Marks"/>
        <Field Type="Vector3" Name="Size" Init="Gate"/>
        <Field Type="uint8" Name="Route" Container="Vector" Count="4"/>
        <Field Type="NetEntityId" Name="From"/>
        <Field Type="Mounting::DoorSide" Name="Side" Init="Back"/>
    </Struct>
</Types>
