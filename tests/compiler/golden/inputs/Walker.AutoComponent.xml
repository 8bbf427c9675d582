<Component Name="Walker" Namespace="Game">
    <NetworkInput Type="Vector2" Name="Move" Description="The stick."/>
    <NetworkInput Type="bool" Name="Jump" ExposeToScript="true"/>
</Component>
