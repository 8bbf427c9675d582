<?xml version="1.0"?>
<Component Name="Health" Namespace="Lab" Description="Rewindable values of every shape.">
    <NetworkProperty Type="float" Name="HitPoints" Init="100" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true" GenerateEventBindings="true"/>
    <NetworkProperty Type="int32" Name="Count" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
    <NetworkProperty Type="Item" Name="Held" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
    <NetworkProperty Type="int32" Name="Marks" Container="Vector" Count="7" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
    <NetworkProperty Type="int32" Name="Grid" Container="Array" Count="7" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
    <NetworkProperty Type="float" Name="Glow" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
