<?xml version="1.0"?>
<Component Name="Ledger" Namespace="Lab" OverrideComponent="true" OverrideController="true" OverrideInclude="tests.game.behaviour"
           Description="One member of every kind.">
    <NetworkProperty Type="uint32" Name="Level" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true" ExposeToEditor="true"/>
    <NetworkProperty Type="string" Name="Label" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="float" Name="Ratio" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="Team" Name="Team" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint16" Name="Slots" Container="Array" Count="4" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="Item" Name="Items" Container="Vector" Count="16" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="bytes" Name="Pages" Container="Vector" Count="8" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="string" Name="Secret" ReplicateFrom="Authority" ReplicateTo="Autonomous" GenerateEventBindings="true"/>
    <NetworkProperty Type="uint16" Name="Notes" Container="Vector" Count="8" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
    <NetworkProperty Type="string" Name="Plan" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <NetworkProperty Type="float" Name="Sensitivity" ReplicateFrom="Autonomous" ReplicateTo="Authority" GenerateEventBindings="true"/>

    <RemoteProcedure Name="Announce" InvokeFrom="Authority" HandleOn="Client" GenerateEventBindings="true"><Param Type="uint32" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Flash" InvokeFrom="Authority" HandleOn="Client" IsReliable="false"><Param Type="uint32" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Whisper" InvokeFrom="Authority" HandleOn="Autonomous"><Param Type="uint32" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Request" InvokeFrom="Autonomous" HandleOn="Authority"><Param Type="uint32" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Nudge" InvokeFrom="Autonomous" HandleOn="Authority" IsReliable="false"><Param Type="float" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Audit" InvokeFrom="Server" HandleOn="Authority"><Param Type="uint32" Name="Number"/></RemoteProcedure>
    <RemoteProcedure Name="Upload" InvokeFrom="Autonomous" HandleOn="Authority"><Param Type="bytes" Name="Data"/></RemoteProcedure>
    <RemoteProcedure Name="Download" InvokeFrom="Authority" HandleOn="Client" IsReliable="false"><Param Type="bytes" Name="Data"/></RemoteProcedure>
</Component>
