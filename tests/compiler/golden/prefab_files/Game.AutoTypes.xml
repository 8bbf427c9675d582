<Types Namespace="Game">
    <Enum Name="Team"><Value Name="Red"/><Value Name="Blue"/></Enum>
    <Struct Name="Armour">
        <Field Type="float" Name="Front" Init="1"/>
        <Field Type="float" Name="Rear" Init="1"/>
    </Struct>
</Types>
