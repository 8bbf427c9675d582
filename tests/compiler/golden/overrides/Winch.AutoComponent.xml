<Component Name="Winch" Namespace="Game" OverrideController="true" OverrideInclude="Source/Winch.h"/>
