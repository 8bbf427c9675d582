<Component Name="Boat" Namespace="Game"/>
