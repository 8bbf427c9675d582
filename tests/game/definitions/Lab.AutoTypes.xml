<?xml version="1.0"?>
<Types Namespace="Lab">
    <Quantized Name="Axis" Type="float" Bytes="1" Min="-1" Max="1"/>
    <Enum Name="Team"><Value Name="Red"/><Value Name="Blue" Value="5"/></Enum>
    <Struct Name="Item">
        <Field Type="uint16" Name="Kind"/>
        <Field Type="Vector3" Name="Point"/>
        <Field Type="uint8" Name="Tags" Container="Vector" Count="4"/>
    </Struct>
</Types>
