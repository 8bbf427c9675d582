<?xml version="1.0"?>

<Component
	Name="PurserComponent"
	Namespace="SkyFerry"
	OverrideComponent="false"
	OverrideController="true"
	OverrideInclude="Code/PurserComponent.h"
	xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

	<!-- Tickets and takings. Only the pilot sees the cash box. -->
	<ArchetypeProperty Type="int" Name="Fare" Init="12" ExposeToEditor="true" />
	<ArchetypeProperty Type="uint16_t" Name="Seats" Init="40" ExposeToEditor="true" />
	<ArchetypeProperty Type="uint32_t" Name="CashLimit" Init="9000" ExposeToEditor="true" />
	<ArchetypeProperty Type="SkyFerry::Timetable" Name="Stops" Init="" ExposeToEditor="true" />

	<NetworkProperty Type="ShipName" Name="Title" Init="{}" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="true" ExposeToScript="false" GenerateEventBindings="true" />
	<NetworkProperty Type="Countdown" Name="UntilDeparture" Init="Countdown{45}" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="true" GenerateEventBindings="true" />
	<NetworkProperty Type="uint32_t" Name="CashBox" Init="0" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
	<NetworkProperty Type="uint16_t" Name="Aboard" Init="1" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="true" ExposeToScript="false" GenerateEventBindings="false" Description="The pilot counts." />
	<NetworkProperty Type="Passenger" Name="Cabins" Init="" Container="Array" Count="CabinCount"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />

	<RemoteProcedure Name="SellTicket" InvokeFrom="Server" HandleOn="Authority" IsPublic="true" IsReliable="true" GenerateEventBindings="false">
		<Param Type="Multiplayer::NetEntityId" Name="Buyer" />
		<Param Type="ShipName" Name="Holder" />
		<Param Type="uint16_t" Name="Seat" />
		<Param Type="bool" Name="Return" />
	</RemoteProcedure>
	<RemoteProcedure Name="Announce" InvokeFrom="Autonomous" HandleOn="Authority" IsPublic="true" IsReliable="true" GenerateEventBindings="false">
		<Param Type="AZStd::string" Name="Words" />
		<Param Type="Leg" Name="About" />
	</RemoteProcedure>
	<RemoteProcedure Name="PostManifest" InvokeFrom="Authority" HandleOn="Client" IsPublic="true" IsReliable="true" GenerateEventBindings="true">
		<Param Type="Manifest" Name="List" />
	</RemoteProcedure>
</Component>