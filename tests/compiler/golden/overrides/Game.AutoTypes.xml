<Types Namespace="Game">
    <Constant Name="MaxCrates" Type="uint8" Value="4"/>
</Types>
