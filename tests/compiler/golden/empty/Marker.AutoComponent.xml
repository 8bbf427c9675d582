<Component Name="Marker" Namespace="Game" OmitFromClientServerVersionHandshake="true"/>
