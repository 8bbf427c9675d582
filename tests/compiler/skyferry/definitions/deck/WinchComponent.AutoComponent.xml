<?xml version="1.0"?>
<Component Name="WinchComponent" Namespace="Deck" OverrideController="true" OverrideInclude="deck/winch.py">
    <!-- Written for Python alone: short type names, and no attribute that has a default. -->
    <ArchetypeProperty Type="float" Name="Gearing" Init="0.5" Description="Metres of rope a turn"/>
    <NetworkInput Type="float" Name="Crank"/>
    <NetworkProperty Type="float" Name="RopeOut" IsPredictable="true" IsRewindable="true"
                     ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint8" Name="Knots" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="string" Name="Advice" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
    <RemoteProcedure Name="Tie" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="uint8" Name="Count"/>
    </RemoteProcedure>
</Component>
