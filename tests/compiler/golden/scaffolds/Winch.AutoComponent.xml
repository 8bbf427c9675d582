<Component Name="Winch" Namespace="Game" OverrideController="true" OverrideInclude="scaffolds/winch.py" Hooks="Rewind"/>
