<?xml version="1.0"?>

<Component
	Name="HelmComponent"
	Namespace="SkyFerry"
	OverrideComponent="false"
	OverrideController="true"
	OverrideInclude="Code/HelmComponent.h"
	xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

	<ComponentRelation Constraint="Required" HasController="true" Name="TelegraphComponent" Namespace="Airframe" Include="Airframe/TelegraphComponent.h" />
	<ComponentRelation Constraint="Required" HasController="true" Name="BuoyancyComponent" Namespace="Airframe" Include="Airframe/BuoyancyComponent.h" />
	<ComponentRelation Constraint="Weak" HasController="true" Name="EngineRoomComponent" Namespace="SkyFerry" Include="SkyFerry/EngineRoomComponent.h" />
	<ComponentRelation Constraint="Optional" HasController="true" HasComponent="true" Name="PurserComponent" Namespace="SkyFerry" Include="SkyFerry/PurserComponent.h" />

	<Include File="Code/Controls.h" />

	<!-- What the pilot holds -->
	<NetworkInput Type="Rudder" Name="Turn" Init="0.0f" />
	<NetworkInput Type="Trim" Name="Pitch" Init="0.0f" ExposeToScript="true" />
	<NetworkInput Type="bool" Name="Whistle" Init="false" />
	<NetworkInput Type="uint8_t" Name="Notch" Init="0" />
	<NetworkInput Type="ValveMask" Name="Valves" Init="" />
	<NetworkInput Type="AZ::Vector3" Name="Lookout" Init="" IsRewindable="true" ReplicateFrom="Authority" ReplicateTo="Client" />

	<!-- How the ship answers -->
	<ArchetypeProperty Type="float" Name="TurnRate" Init="0.35" ExposeToEditor="true" Description="Radians a second at full rudder" />
	<ArchetypeProperty Type="float" Name="Ceiling" Init="1800.f" Suffix="m" Container="Object" ExposeToEditor="true" />
	<ArchetypeProperty Type="bool" Name="Reversible" Init="true" ExposeToEditor="true" />

	<NetworkProperty Type="SkyFerry::Leg" Name="CurrentLeg" Init="SkyFerry::Leg::Boarding" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="true" GenerateEventBindings="true" />
	<NetworkProperty Type="float" Name="Airspeed" Init="0.0f" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="true" IsPredictable="true"
		ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
	<NetworkProperty Type="LampMask" Name="Lamps" Init="false" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="true" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
	<NetworkProperty Type="bool" Name="Stalling" Init="false" Container="Object"
		ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPublic="true" IsRewindable="false" IsPredictable="false"
		ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="true" />
</Component>
