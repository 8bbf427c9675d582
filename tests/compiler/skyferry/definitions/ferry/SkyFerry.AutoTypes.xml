<?xml version="1.0"?>
<Types Namespace="SkyFerry">
    <Constant Name="BoilerCount" Type="uint32_t" Value="3" />
    <Constant Name="CabinCount" Type="int" Value="6" />

    <Quantized Name="Rudder" Type="float" Bytes="1" Min="-1" Max="1" />
    <Quantized Name="Countdown" Type="float" Bytes="2" Min="0" Max="900" />
    <Alias Name="Trim" Type="AzNetworking::QuantizedValues&lt;1, 2, -4, 4&gt;" />
    <Alias Name="BoilerIndex" Type="uint8_t" />
    <Alias Name="ShipName" Type="AZStd::fixed_string&lt;24>" />
    <Alias Name="ValveMask" Type="AzNetworking::FixedSizeBitset&lt;BoilerCount, uint8_t&gt;" />
    <Alias Name="LampMask" Type="AzNetworking::FixedSizeBitset&lt;9&gt;" />
    <Alias Name="Timetable" Type="AZStd::vector&lt;Stop&gt;" />

    <Enum Name="Leg">
        <Value Name="Boarding" />
        <Value Name="Climb" Value="20" />
        <Value Name="Cruise" />
    </Enum>
    <Enum Name="Fuel">
        <Value Name="None" />
        <Value Name="Coal" />
    </Enum>

    <!-- BoilerState uses Leak, which is declared after it. -->
    <Struct Name="BoilerState">
        <Field Type="AzNetworking::QuantizedValues&lt;1, 2, 0, 30&gt;" Name="Pressure" />
        <Field Type="Fuel" Name="Burning" Init="Fuel::None" />
        <Field Type="Leak" Name="Leaks" Container="Vector" Count="BoilerCount" />
    </Struct>
    <Struct Name="Leak">
        <Field Type="AZ::Vector3" Name="Where" />
        <Field Type="Multiplayer::NetEntityId" Name="Reporter" Init="Multiplayer::InvalidNetEntityId" />
        <Field Type="bool" Name="Patched" Init="false" />
    </Struct>
    <Struct Name="BoilerSpec">
        <Field Type="float" Name="Volume" Init="2.5f" />
        <Field Type="AZ::TimeMs" Name="Cooldown" Init="AZ::TimeMs{ 800 }" />
        <Field Type="AZ::u16" Name="Rivets" Init="640" />
    </Struct>
    <Struct Name="Stop">
        <Field Type="AZStd::string" Name="Town" />
        <Field Type="AZ::Transform" Name="Mast" Init="AZ::Transform::CreateIdentity()" />
    </Struct>
    <Struct Name="Passenger">
        <Field Type="ShipName" Name="Holder" />
        <Field Type="NetEntityId" Name="Body" />
        <Field Type="uint32_t" Name="Paid" />
    </Struct>
    <Struct Name="Manifest">
        <Field Type="AZStd::vector&lt;Passenger&gt;" Name="Passengers" />
        <Field Type="uint16_t" Name="Parcels" Container="Vector" Count="12" />
    </Struct>
</Types>
