<?xml version="1.0"?>
<Component Name="BoatComponent" Namespace="Race"
           OverrideController="true" OverrideInclude="race/boat.py"
           Description="A boat that its owner rows to the finish.">

    <ArchetypeProperty Type="float" Name="TopSpeed" Init="8" Description="In metres a second."/>
    <ArchetypeProperty Type="float" Name="Course" Init="10" Description="Metres to the finish."/>

    <NetworkInput Type="float" Name="Effort" Description="From 0 to 1."/>

    <NetworkProperty Type="string" Name="Crew" ReplicateFrom="Authority" ReplicateTo="Client"
                     Description="Who rows it."/>
    <NetworkProperty Type="float" Name="Progress" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsPredictable="true" Description="Metres from the start."/>
    <NetworkProperty Type="bool" Name="Finished" ReplicateFrom="Authority" ReplicateTo="Client"
                     Description="Only the server decides this."/>
</Component>
