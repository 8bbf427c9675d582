<Types Namespace="Game">
    <Constant Name="MaxCrates" Type="uint8" Value="4"/>
    <Enum Name="Cargo">
        <Value Name="Fish"/>
        <Value Name="Salt"/>
    </Enum>
    <Struct Name="Crate">
        <Field Type="Cargo" Name="Cargo"/>
        <Field Type="float" Name="Mass" Init="1"/>
    </Struct>
</Types>
