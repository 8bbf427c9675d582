<Component Name="found" Namespace="Game"/>
