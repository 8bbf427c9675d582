<Types Namespace="Game">
    <Struct Name="Hit" Description="One blow.">
        <Field Type="Vector3" Name="Where" Description="In the world."/>
        <Field Type="float" Name="Damage" Init="10"/>
    </Struct>
    <Struct Name="Combo">
        <Field Type="Hit" Name="First" Init="{{1, 2, 3}, 5}"/>
        <Field Type="Hit" Name="Rest" Container="Vector" Count="3"/>
    </Struct>
</Types>
