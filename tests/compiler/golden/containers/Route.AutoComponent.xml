<Component Name="Route" Namespace="Game">
    <NetworkProperty Type="uint8" Name="Laps" ReplicateFrom="Authority" ReplicateTo="Client" Container="Array" Count="3" Init="1" IsRewindable="true"/>
    <NetworkProperty Type="Vector3" Name="Stops" ReplicateFrom="Authority" ReplicateTo="Client" Container="Vector" Count="8"/>
</Component>
