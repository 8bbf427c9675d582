<Types Namespace="Game">
    <Enum Name="Team">
        <Value Name="Red"/>
        <Value Name="DarkBlue" FormerName="Blue NavyBlue" Description="The visitors."/>
    </Enum>
    <Flags Name="Buffs"><Value Name="Haste" FormerName="Speed"/></Flags>
    <Struct Name="Hit">
        <Field Type="Team" Name="Team" FormerName="Side"/>
        <Field Type="Buffs" Name="Buffs"/>
    </Struct>
</Types>
