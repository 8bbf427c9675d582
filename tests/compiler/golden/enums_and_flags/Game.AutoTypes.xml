<Types Namespace="Game">
    <Enum Name="Team" Description="A side.">
        <Value Name="Red" Description="Starts in the west."/>
        <Value Name="Blue" Value="5"/>
        <Value Name="Last" Value="5"/>
    </Enum>
    <Flags Name="Buffs">
        <Value Name="Haste"/>
        <Value Name="Shield"/>
    </Flags>
</Types>
